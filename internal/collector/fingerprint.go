package collector

import (
	"errors"
	"os"
	"path/filepath"
	"runtime"
	"strings"

	"github.com/shirou/gopsutil/v3/cpu"
	"github.com/shirou/gopsutil/v3/host"
	"github.com/shirou/gopsutil/v3/mem"

	"harness/internal/quantity"
	"harness/internal/record"
)

// Fingerprint describes this machine.
func Fingerprint() (record.Host, error) {
	name, nameErr := os.Hostname()
	platform, _, release, platformErr := host.PlatformInformation()
	kernel, kernelErr := host.KernelVersion()
	processors, cpuErr := cpu.Info()
	cores, coresErr := cpu.Counts(true)
	memory, memoryErr := mem.VirtualMemory()
	if err := errors.Join(nameErr, platformErr, kernelErr, cpuErr, coresErr, memoryErr); err != nil {
		return record.Host{}, err
	}
	h := record.Host{
		Name: name, OS: strings.TrimSpace(platform + " " + release), Kernel: kernel,
		Arch: runtime.GOARCH, Cores: cores, Memory: quantity.Bytes(memory.Total),
	}
	if len(processors) > 0 {
		h.CPUModel = modelOf(processors[0], runtime.GOARCH, "/sys/class/dmi/id")
	}
	return h, nil
}

// modelOf adds the machine's maker and product to an Arm core's name. That core may be in several makers' chips, or too new to have a name.
func modelOf(processor cpu.InfoStat, arch, dmi string) string {
	if arch != "arm64" {
		return processor.ModelName
	}
	words := []string{processor.ModelName}
	if processor.ModelName == "" || processor.ModelName == "Undefined" {
		words = []string{processor.VendorID, "part", processor.Model}
	}
	for _, name := range []string{"sys_vendor", "product_name"} {
		text, _ := os.ReadFile(filepath.Join(dmi, name)) // A board without firmware tables has neither.
		words = append(words, string(text))
	}
	return strings.Join(strings.Fields(strings.Join(words, " ")), " ")
}
