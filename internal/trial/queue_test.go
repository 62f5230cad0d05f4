package trial

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"harness/internal/dataset"
	"harness/internal/record"
	"harness/internal/steady"
)

func TestADriverThatIsTheLimitInvalidatesTheRun(t *testing.T) {
	busy := record.Use{Span: time.Minute, HarnessCPU: 1.1, CPU: 0.8}
	punctual := steady.Service{Served: 1000, LatencySeconds: 0.3, LateSeconds: 0.1}
	for name, test := range map[string]struct {
		run    record.Run
		served steady.Service
		cores  int
		want   string
	}{
		"it has all the CPU that is left": {record.Run{Use: busy, Bottleneck: record.HostCPU}, punctual, 2, "the driver was the limit"},
		"the host has more":               {record.Run{Use: busy, Bottleneck: record.NoBottleneck}, punctual, 8, "<nil>"},
		"the server is at its own limit":  {record.Run{Use: busy, Bottleneck: dataset.CPU}, punctual, 2, "<nil>"},
		"it wakes late":                   {record.Run{}, steady.Service{Served: 1000, LatencySeconds: 8, LateSeconds: 3}, 8, "sent transactions 3ms late"},
		"that is little of the latency":   {record.Run{}, steady.Service{Served: 1000, LatencySeconds: 80, LateSeconds: 3}, 8, "<nil>"},
	} {
		if err := driverLimit(test.run, steady.Queue{Connections: 8}, test.served, test.cores); !strings.Contains(fmt.Sprint(err), test.want) {
			t.Errorf("%s: %v", name, err)
		}
	}
}
