project('app', 'c', default_options: ['optimization=2'])
executable('app', 'app.c')
