// A byte store may change the vector's own pointers and the object's other members.
#include <cstdint>
#include <cstdio>
#include <vector>

class Cipher {
public:
  explicit Cipher(size_t size) : bytes_(size, 7), key_(91) {}
  __attribute__((noinline)) void scramble() {
    for (size_t i = 0; i < bytes_.size(); ++i) {
      bytes_[i] = (bytes_[i] ^ key_) + 3;
    }
    key_ += 5;
  }
  unsigned digest() const {
    unsigned h = 0;
    for (uint8_t byte : bytes_) h = h * 33 + byte;
    return h;
  }

private:
  std::vector<uint8_t> bytes_;
  uint8_t key_;
};

int main() {
  Cipher cipher(4096);
  for (int r = 0; r < 80001; r++) cipher.scramble();
  std::printf("%u\n", cipher.digest());
}
