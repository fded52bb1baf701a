package sampler

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/whyopt/whyopt/internal/profile"
)

// A processor is a logical CPU that is online.
type processor struct {
	number int
	// unit is the kernel's number for the counters of its kind of core, or 0 if there is only one kind.
	unit uint64
}

// processors reads the CPUs from sysfs. A hybrid processor's cycles have to be asked of each core's own unit.
func processors(sysfs string) (cpus []processor, err error) {
	online, err := os.ReadFile(filepath.Join(sysfs, "devices/system/cpu/online"))
	if err != nil {
		return nil, err
	}
	units := map[int]uint64{}
	kinds, _ := filepath.Glob(filepath.Join(sysfs, "bus/event_source/devices/cpu_*"))
	for _, kind := range kinds {
		for _, number := range cpuList(sysfsText(kind, "cpus")) {
			units[number] = uint64(sysfsNumber(kind, "type"))
		}
	}
	for _, number := range cpuList(string(online)) {
		cpus = append(cpus, processor{number, units[number]})
	}
	return cpus, nil
}

// cpuList reads a list such as "0-3,8".
func cpuList(text string) (numbers []int) {
	for span := range strings.SplitSeq(text, ",") {
		var first, last int
		if read, _ := fmt.Sscanf(span, "%d-%d", &first, &last); read > 0 {
			for number := first; number <= max(first, last); number++ {
				numbers = append(numbers, number)
			}
		}
	}
	return numbers
}

func sysfsText(dir, name string) string {
	text, _ := os.ReadFile(filepath.Join(dir, name))
	return strings.TrimSpace(string(text))
}

// sysfsNumber returns 0 for what the kernel does not know.
func sysfsNumber(dir, name string) int {
	number, _ := strconv.Atoi(strings.TrimSuffix(sysfsText(dir, name), "K"))
	return number
}

// caches returns the data caches of the first processor.
func caches() (caches []profile.Cache) {
	dirs, _ := filepath.Glob("/sys/devices/system/cpu/cpu0/cache/index*")
	for _, dir := range dirs {
		c := profile.Cache{
			Level: sysfsNumber(dir, "level"), Size: int64(sysfsNumber(dir, "size")) << 10,
			Line: sysfsNumber(dir, "coherency_line_size"), Ways: sysfsNumber(dir, "ways_of_associativity"),
		}
		if c.Size > 0 && c.Line > 0 && sysfsText(dir, "type") != "Instruction" {
			caches = append(caches, c)
		}
	}
	slices.SortStableFunc(caches, func(a, b profile.Cache) int { return a.Level - b.Level })
	return caches
}
