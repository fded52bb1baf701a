#include <algorithm>
#include <atomic>
#include <cstdint>
#include <cstdio>
#include <deque>
#include <map>
#include <memory>
#include <string>
#include <vector>

class Grid {
public:
    explicit Grid(size_t size) : bytes_(size, 7), spare_(new uint8_t[size]()) {}
    int area() const { return width_ * height_; }
    uint8_t &at(size_t i) { return bytes_[i]; }
    const std::string &name() const;

    void scramble() {
        const auto bytes_size = bytes_.size();
        auto *bytes_data = bytes_.data();
        const uint8_t key = key_;
        auto *spare_data = spare_.get();
        for (size_t i = 0; i < bytes_size; ++i) {
            bytes_data[i] = std::min(bytes_data[i], key) + spare_data[i];
        }
        for (int i = 0; i < area(); i++)
            bytes_[static_cast<size_t>(i)] += 2;
        const auto name_end = name_.end();
        for (auto it = name_.begin(); it != name_end; ++it)
            *it ^= 1;
        const int width = width_;
        for (auto &byte : bytes_)
            byte += width;
    }

    void refusals(std::deque<char> &queue, std::atomic<int> &stop) {
        for (size_t i = 0; i < bytes_.size(); i++) bytes_.push_back(key_);
        while (area() > 0) width_--;
        for (int i = 0; i < width_; i++) queue.push_back(0);
        for (int i = 0; !stop; i++) bytes_[i] = 0;
    }

private:
    std::vector<uint8_t> bytes_;
    std::unique_ptr<uint8_t[]> spare_;
    std::string name_ = "a name that is too long to be kept in place";
    int width_ = 2, height_ = 3;
    uint8_t key_ = 5;
};

const std::string &Grid::name() const { return name_; }

struct Tally {
    int sum = 0;
    void add(int x) { sum += x; }
};
static Tally *watched;

template <class Buffer> void blend(Buffer &buffer) {
    const auto used = buffer.used;
    const auto begin = buffer.begin;
    const auto fill = buffer.fill;
    for (unsigned i = 0; i != used; ++i) begin[i] += fill;
}

template <class Body> void each(int n, Body body) {
    for (int i = 0; i < n; i++) body(i);
}

struct Shape {
    virtual size_t weigh(const std::string &label) const = 0;
};
struct Square : Shape {
    size_t weigh(const std::string &label) const override { return label.size() + label[0]; }
};
struct Circle : Shape {
    size_t weigh(const std::string &label) const { return label.size(); }
};
struct Unrelated {
    size_t weigh(std::string label) const { return label.append("!").size(); }
};

struct Counted {
    static inline int copies;
    Counted() = default;
    Counted(const Counted &) { copies++; }
};
int counted(Counted c) { return Counted::copies; }
long shared(std::shared_ptr<int> p) { return p.use_count(); }
size_t sink(std::string s) { return s.size(); }
int lookUp(std::map<int, int> m) { return m[1]; }
std::string pass(std::string s) { return s; }
size_t append(std::vector<std::string> &all, std::string s) { all.push_back("x"); return s.size(); }
template <class T> size_t length(const T &items) { return items.size(); }

struct Config {
    std::string title = "a title that is too long to be kept in place";
    std::string heading() const { return title; }
};

size_t copies(const std::map<std::string, std::vector<int>> &index, std::vector<std::string> &names) {
    size_t total = 0;
    for (const auto &name : names) total += name.size();
    for (const auto &[key, values] : index) total += key.size() + values[0];
    for (const auto &entry : index) total += entry.second.size();
    std::string last = names.back();
    names.pop_back();
    total += last.size();
    std::string first = names[0];
    std::reverse(names.begin(), names.end());
    total += first.size();
    std::sort(names.begin(), names.end(), [](const std::string &a, const std::string &b) { return a < b; });
    std::vector<int> limits = {1, 2, 3};
    total += std::count_if(names.begin(), names.end(), [&limits](const std::string &name) { return name.size() > size_t(limits[1]); });
    auto later = [limits] { return limits[0]; };
    limits[0] = 9;
    return total + later();
}

std::vector<int> squares(int n, std::vector<int> &log) {
    std::vector<int> all;
    if (n > 0) all.reserve(n);
    for (int i = 0; i < n; i++)
        all.push_back(i * i);
    for (int i = 0; i < n; i++) log.push_back(i);
    std::string digits;
    digits.reserve(all.size());
    for (int square : all) {
        digits += char('0' + square % 10);
    }
    all.push_back(digits.size());
    return all;
}

int main() {
    Grid grid(9);
    grid.scramble();
    const std::string name = grid.name();
    const std::string other = Grid(1).name();
    std::printf("%s %s %c\n", name.c_str(), other.c_str(), grid.name()[0]);
    std::printf("%d\n", grid.at(1));

    Tally tally;
    watched = &tally;
    std::vector<char> signs(9);
    auto tally_copy = tally;
    for (int i = 0; i < 9; i++) tally_copy.add(signs[i] = i);
    tally = tally_copy;
    for (int i = 0; i < 9; i++) tally.add(watched->sum);
    char step = 2;
    each(9, [&, signs = signs.data(), step](int i) { signs[i] += step; });

    char text[4] = "abc";
    struct { char *begin; unsigned used; char fill; } buffer{text, 3, 1};
    blend(buffer);
    std::vector<std::string> names = {"delta", "be", "alpha", "c"};
    std::vector<int> log;
    std::string moved = "x";
    const auto &heading = Config().heading();
    std::printf("%d %d %s %zu %zu %zu\n", tally.sum, signs[8], text, Square().weigh(name), Circle().weigh(name), Unrelated().weigh(name));
    std::printf("%zu %zu\n", sink(std::move(moved)), length(names) + length(log));
    std::printf("%zu %s\n", append(names, names[0]), heading.c_str());
    std::printf("%zu %d\n", copies({{"k", {4}}}, names), squares(5, log).back() + squares(-1, log).back());
}
