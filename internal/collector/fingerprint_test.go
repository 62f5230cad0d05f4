package collector

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/shirou/gopsutil/v3/cpu"
)

func TestOneArmCoreInTwoMakersChipsIsTwoModels(t *testing.T) {
	core, dmi := cpu.InfoStat{VendorID: "ARM", Model: "0xd4f", ModelName: "Undefined"}, t.TempDir()
	for maker, want := range map[string]string{"Amazon EC2\n": "ARM part 0xd4f Amazon EC2", "Google\n": "ARM part 0xd4f Google"} {
		if err := os.WriteFile(filepath.Join(dmi, "sys_vendor"), []byte(maker), 0o600); err != nil || modelOf(core, "arm64", dmi) != want {
			t.Errorf("%q, %v", modelOf(core, "arm64", dmi), err)
		}
	}
}
