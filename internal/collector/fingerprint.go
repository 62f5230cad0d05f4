package collector

import (
	"errors"
	"os"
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
		h.CPUModel = processors[0].ModelName
	}
	return h, nil
}
