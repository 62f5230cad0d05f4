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
)

// Host describes a machine.
type Host struct {
	Name     string         `json:"name"`
	OS       string         `json:"os"`
	Kernel   string         `json:"kernel"`
	Arch     string         `json:"arch"`
	CPUModel string         `json:"cpu_model"`
	Cores    int            `json:"cores"`
	Memory   quantity.Bytes `json:"memory_bytes"`
}

// Fingerprint describes this machine.
func Fingerprint() (Host, error) {
	name, nameErr := os.Hostname()
	platform, _, release, platformErr := host.PlatformInformation()
	kernel, kernelErr := host.KernelVersion()
	processors, cpuErr := cpu.Info()
	cores, coresErr := cpu.Counts(true)
	memory, memoryErr := mem.VirtualMemory()
	if err := errors.Join(nameErr, platformErr, kernelErr, cpuErr, coresErr, memoryErr); err != nil {
		return Host{}, err
	}
	h := Host{
		Name: name, OS: strings.TrimSpace(platform + " " + release), Kernel: kernel,
		Arch: runtime.GOARCH, Cores: cores, Memory: quantity.Bytes(memory.Total),
	}
	if len(processors) > 0 {
		h.CPUModel = processors[0].ModelName
	}
	return h, nil
}
