package results

import (
	"iter"

	"harness/internal/dataset"
)

// Rounds has the accepted runs' values of the rules' metric.
func (s *Set) Rounds() (all []dataset.Series) {
	for _, group := range s.groups {
		series := dataset.Series{Config: group.config, Values: map[int]float64{}}
		for _, run := range group.sound {
			if run.rejection == "" {
				series.Values[run.round] = run.value
			}
		}
		all = append(all, series)
	}
	return all
}

// RoundsOf is like Rounds for any metric, and needs the runs again.
func RoundsOf(metric string, runs iter.Seq2[JudgedRun, error]) (all []dataset.Series, _ error) {
	index, made := map[string]int{}, map[string]int{}
	for run, err := range runs {
		if err != nil {
			return nil, err
		}
		key := run.Config.Key()
		if made[key] == 0 {
			index[key], all = len(all), append(all, dataset.Series{Config: run.Config, Values: map[int]float64{}})
		}
		if value, ok := run.Metrics[metric]; ok && run.Status == Accepted {
			all[index[key]].Values[made[key]] = value
		}
		made[key]++
	}
	return all, nil
}
