// RUN: cc -O2 -std=c++20 --target="$(clang -dumpmachine)"
#include <coroutine>
void use(int);

struct [[clang::coro_await_elidable]] Task {
  struct promise_type {
    Task get_return_object() { return {std::coroutine_handle<promise_type>::from_promise(*this)}; }
    std::suspend_always initial_suspend() { return {}; }
    std::suspend_always final_suspend() noexcept { return {}; }
    void return_void() {}
    void unhandled_exception() {}
  };
  std::coroutine_handle<promise_type> handle;
  bool await_ready() { return false; }
  void await_suspend(std::coroutine_handle<>) { handle.resume(); }
  void await_resume() {}
  ~Task() { handle.destroy(); }
};

Task leaf(int x) { use(x); co_return; }
void local() { leaf(1).handle.resume(); }
Task escapes() { return leaf(2); }
Task awaits() { co_await leaf(3); }
Task seldom(bool c) { if (c) [[unlikely]] co_await leaf(4); }
Task stored() { Task t = leaf(5); co_await t; }
