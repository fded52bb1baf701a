// Copies, allocations and reloads that the standard containers hide.
#include <cstdint>
#include <memory>
#include <string>
#include <vector>

struct Person { std::string name; int age; };
int external(std::vector<int> values);
void use(const void *);

__attribute__((noinline)) int middle(std::vector<int> values) { return values[values.size() / 2]; }

int by_value(const std::vector<int> &all) {
  return middle(all); // want AggregateCopy(Value=all; Means=its copy constructor; Type=std::vector; Callee=middle; Parameter@-3=values)
}

int moved(std::vector<int> &all) { return external(std::move(all)); }

void initialized(const Person &p) {
  Person copy = p; // want AggregateCopy(Value=p; Type=Person; Destination=a local variable)
  use(&copy);
}

void assigned(std::vector<int> &to, const std::vector<int> &from) {
  to = from; // want AggregateCopy(Value=from; Means=its copy assignment)
}

void each_by_value(const std::vector<std::vector<int>> &rows) {
  for (auto row : rows) // want AggregateCopy(Value=each element of rows; Destination=a local variable), BlockingCall(Callee=memset)
    use(&row); // want BlockingCall(Callee=use), BlockingCall(Callee=operator delete)
}

void each_by_reference(const std::vector<std::vector<int>> &rows) {
  for (const auto &row : rows)
    use(&row); // want BlockingCall(Callee=use)
}

void scratch(int n) {
  for (int i = 0; i < n; i++) {
    std::vector<int> work(32); // want AllocationInLoop(Bytes=128; Allocator=operator new; Release=its destructor), BlockingCall(Callee=operator new)
    use(work.data()); // want BlockingCall(Callee=use)
  } // want BlockingCall(Callee=operator delete)
}

struct Canvas {
  std::vector<std::uint8_t> pixels;
  void invert();
};

void Canvas::invert() {
  for (std::size_t i = 0; i < pixels.size(); i++) // want RepeatedLoad(Load=pixels.size(); Writer@+1=pixels[i])
    pixels[i] = ~pixels[i];
}

int checked(const std::vector<int> &v, const std::vector<int> &at) {
  int s = 0;
  for (int i : at)
    s += v.at(i); // want EarlyExit(Handler=std::__throw_out_of_range_fmt)
  return s;
}

struct Shape { virtual float area() const = 0; };

void areas(Shape *const *shapes, float *out, int n) {
  for (int i = 0; i < n; i++)
    out[i] = shapes[i]->area(); // want IndirectCall(Call=shapes[i]->area())
}

struct Table { int entry[100]; };
static int pick(Table table, int at) { return ++table.entry[at / 2] + table.entry[at]; }
static int sum_of_ends(std::vector<int> values) { use(values.data()); return values.front() + values.back(); }

int inlined_plain(const Table &t, int at) {
  return pick(t, at); // want AggregateCopy(Value=t; Bytes=400; Callee=pick; Parameter=table)
}

int inlined_constructed(const std::vector<int> &all) {
  return sum_of_ends(all); // want AggregateCopy(Value=all; Callee=sum_of_ends; Parameter=values)
}

int each_table(const Table (&tables)[500], int at) {
  int s = 0;
  for (Table t : tables) // want AggregateCopy(Value=each element of tables; Type=Table; Destination=a local variable), BlockingCall(Callee=memcpy)
    s += ++t.entry[at / 2] + t.entry[at];
  return s;
}

int peek(std::shared_ptr<Person>);
int share(const std::shared_ptr<Person> &owner) {
  return peek(owner); // want AggregateCopy(Value=owner; Type=std::shared_ptr; Callee=peek)
}

struct Holder {
  Table table;
  Table get() const;
};
Table Holder::get() const { return table; } // want AggregateCopy(Value=table; Destination=the result)

namespace outer::inner {
struct Counter {
  void bump();
};
void bump_all(Counter *counters, int n) {
  for (int i = 0; i < n; i++)
    counters[i].bump(); // want BlockingCall(Callee=Counter::bump)
}
} // namespace outer::inner

void shift(std::string &text) {
  for (int i = 0; i < 4096; i++)
    text[i] += 3; // want RepeatedLoad(Load=text.data(); Writer=text[i])
}

void shift(const std::unique_ptr<char[]> &bytes) {
  for (int i = 0; i < 4096; i++)
    bytes[i] += 3; // want RepeatedLoad(Load=bytes.get(); Writer=bytes[i])
}

struct View {
  char *first;
  char &at(int row, int column) { return first[row * 4096 + column]; } // want RepeatedLoad(Load=first)
};
void shift(View &view, int row) {
  for (int i = 0; i < 4096; i++)
    view.at(row, i) += 3;
}

struct Meter {
  unsigned sum;
  Meter();
};
unsigned metered(unsigned **cells, int n) {
  Meter meter;
  unsigned *out = *cells;
  for (int i = 0; i < n; i++) {
    meter.sum += out[i]; // want LocalEscapes(Local=meter; How=passed to its constructor; Escape=Meter::Meter)
    out[i] = i;
  }
  return meter.sum;
}

void masked(const std::vector<char> &in, std::vector<char> &out) {
  for (char c : in)
    out.push_back(c ^ 5); // want Append(Call=out.push_back(c ^ 5)), AllocationInLoop(When=in some iterations)
}

void show(const std::string &);
void temporaries(const char *text, int n) {
  for (int i = 0; i < n; i++)
    show(text); // want AllocationInLoop(When=for a temporary string), BlockingCall(Callee=show), BlockingCall(Callee=strlen), BlockingCall(Callee=operator delete), Switch@18-19
}

int initials(const std::vector<std::string> &words, int n) {
  int s = 0;
  for (int i = 0; i < n; i++) {
    const std::string &word = words[i];
    s += word[3]; // want IndirectAccess(Access=word[3]; Index=-), StridedAccess
  }
  return s;
}
