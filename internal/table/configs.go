package table

import (
	"encoding/binary"

	"harness/internal/cause"
	"harness/internal/dataset"
)

// configs returns the different configurations in order of first appearance, and each row's position among them.
// It counts them before it makes any, so that too many are refused quickly.
func (r *reader) configs(params []*column, names []string, rows []int) ([]dataset.Config, []int, error) {
	levels, numbers := make([]map[string]dataset.Value, len(params)), make([]map[string]uint32, len(params))
	for p, c := range params {
		var err error
		if levels[p], err = r.levels(c, rows); err != nil {
			return nil, nil, err
		}
		numbers[p] = numberLevels(levels[p])
	}
	var firstRows []int
	var key []byte
	index, positions := make([]int, len(rows)), map[string]int{}
	for i, row := range rows {
		key = key[:0]
		for p, c := range params {
			key = binary.AppendUvarint(key, uint64(numbers[p][c.cell(row)]))
		}
		at, seen := positions[string(key)]
		if !seen {
			at, firstRows = len(firstRows), append(firstRows, row)
			positions[string(key)] = at
		}
		if len(firstRows) > dataset.MaxConfigurations {
			return nil, nil, errTooManyConfigurations
		}
		// What is stored opens, whatever its size.
		if r.samples == nil && len(firstRows)*len(params) > dataset.MaxLevels {
			return nil, nil, cause.New(cause.LargeTable, "%d parameters in over %d configurations are above the limit of %d levels in all", len(params), at, dataset.MaxLevels)
		}
		index[i] = at
	}
	var configs []dataset.Config
	for _, row := range firstRows {
		config := make(dataset.Config, len(params))
		for p, c := range params {
			config[names[p]] = levels[p][c.cell(row)]
		}
		configs = append(configs, config)
	}
	return configs, index, nil
}

// numberLevels gives one number to all the cells that spell a level.
func numberLevels(levels map[string]dataset.Value) map[string]uint32 {
	byCell, byKey := make(map[string]uint32, len(levels)), map[string]uint32{}
	for cell, level := range levels {
		key := dataset.Config{"": level}.Key()
		if _, known := byKey[key]; !known {
			byKey[key] = uint32(len(byKey))
		}
		byCell[cell] = byKey[key]
	}
	return byCell
}
