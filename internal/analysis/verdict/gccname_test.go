package verdict

import (
	"testing"

	"github.com/whyopt/whyopt/remark"
)

func TestFunctionNameDropsWhatAnEditOfTheSignatureChanges(t *testing.T) {
	for text, want := range map[string]string{
		"brighten.constprop.isra":                                "brighten",
		"long int bill(const Tariff*, unsigned int)":             "bill",
		"int printf(const char*, ...)":                           "printf",
		"const T& box<T, U>::get(int) const [with T = f(int)]":   "box<T, U>::get",
		"void* operator new(std::size_t)":                        "operator new",
		"bool ns::less::operator()(void (*)(int), int) const":    "ns::less::operator()",
		"constexpr std::pair<int, int>::pair(std::pair<a, b>&&)": "std::pair<int, int>::pair",
	} {
		if got := functionName(&remark.Record{Producer: remark.GCC}, text); got != want {
			t.Errorf("%q: got %q, want %q", text, got, want)
		}
	}
}
