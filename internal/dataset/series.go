package dataset

// Series is a configuration's accepted runs, by round. Its first run is in round 0, whatever became of it.
type Series struct {
	Config Config          `json:"config"`
	Values map[int]float64 `json:"values"`
}
