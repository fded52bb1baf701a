// What a copy is made for, where that is no plain call or declaration.
#include <algorithm>
#include <map>
#include <string>
#include <vector>

struct Table { int entry[100]; };
struct List { std::vector<int> items; };
void use(const void *);

void captured(const Table &table) {
  auto get = [table](int i) { return table.entry[i]; }; // want AggregateCopy(Value=table; Destination=a lambda's capture)
  use(&get);
}

int operator*(List left, const List &right);
int operator-(const Table &left, Table right);

int operand(const List &a, const List &b) {
  int product = a * b; // want AggregateCopy(Value=a; Callee=operator*; Destination=-)
  return product;
}

int plain_operand(const Table *t) {
  return t[0] - t[1]; // want AggregateCopy(Value=t[1]; Callee=operator-)
}

struct Shape { virtual int hit(Table table) = 0; };
int dispatched(Shape &shape, const Table &t) {
  return shape.hit(t); // want AggregateCopy(Value=t; Callee=hit)
}

struct View {
  std::vector<int> items;
  explicit View(const std::vector<int> &all);
};
View::View(const std::vector<int> &all) : items(all) {} // want AggregateCopy(Value=all; Destination=a member)

int named_lambda(const List &list) {
  auto first = [](List own) { use(&own); return own.items[0]; };
  return first(list); // want AggregateCopy(Value=list; Callee=first; Parameter@-1=own)
}

void callback(const List (&lists)[1]) {
  std::for_each(lists, lists + 1, [](List own) { use(&own); }); // want AggregateCopy(Value=own; Parameter=own)
}

void converted(const std::map<int, List> &lists) {
  for (const std::pair<int, List> &each : lists) { // want AggregateCopy(Value=each element of lists; Destination=a temporary of another type)
    for (int &item : const_cast<List &>(each.second).items)
      item++;
    use(&each);
  }
}

void bound(const std::map<int, List> &lists) {
  for (auto [key, list] : lists) { // want AggregateCopy(Value=each element of lists; Destination=a local variable)
    for (int &item : list.items)
      item++;
    use(&list);
  }
}

void direct(const List &list) {
  const List own(list); // want AggregateCopy(Value=list; Destination=a local variable)
  use(&own);
}
