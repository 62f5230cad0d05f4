package virt

import "testing"

func TestAnArmBoardHasACPIOnlyWithUEFI(t *testing.T) {
	for _, direct := range []bool{false, true} {
		boot, features := usualBoard("arm64", direct)
		if acpi, uefi := features != nil && features.ACPI != nil, boot.Firmware == "efi"; acpi != uefi || uefi == direct {
			t.Errorf("%+v, %+v", boot, features)
		}
	}
}
