package report

import (
	"strings"
	"testing"

	"harness/internal/dataset"
	"harness/internal/modeling"
	"harness/internal/modeling/verify"
	"harness/internal/record"
)

func TestACaptionMentionsRunningAloneOnlyIfATenantDid(t *testing.T) {
	t.Parallel()
	tenancy := record.Tenancy{Tenants: []record.Tenant{{Name: "shop", Metric: dataset.Metric{Name: "tps"}}}}
	measured := &modeling.Prediction{Value: 100, Low: 90, High: 110}
	for _, alone := range []*modeling.Prediction{nil, measured} {
		share := verify.Share{Share: record.Share{Tenant: "shop"}, Measured: measured, Alone: alone}
		caption := predictedAgainstMeasured(tenancy, verify.Allocation{Shares: []verify.Share{share}}).Caption
		if strings.Contains(caption, "alone") != (alone != nil) {
			t.Errorf("a tenant that measured %v alone has the caption %q", alone, caption)
		}
	}
}
