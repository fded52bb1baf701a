// build g++ -O2
#include <iostream>
int main() {
  for (int i = 0; i < 100; i++)
    std::cout << i << std::endl; // want whyopt/Idiom/Flush; heat 80 beneath flush; heat 10 beneath operator<<; says '\n'
}
