CC = clang
CFLAGS = -O2

app: app.c
	$(CC) $(CFLAGS) app.c -o app

clean:
	rm -f app
