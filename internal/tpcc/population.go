package tpcc

import "harness/internal/populate"

// loadDate stands in for the clock, so that data depends on the seed alone.
const loadDate = "2020-01-01 00:00:00"

// A stream separates the random numbers of one table from another's.
type stream uint64

const (
	itemStream stream = iota
	warehouseStream
	stockStream
	districtStream
	customerStream
	historyStream
	orderStream
	lineStream
	lineCountStream
)

// population generates the rows of clause 4.3.3.1, in primary-key order.
type population struct {
	warehouses int
	seed       uint64
}

func (p population) random(s stream, warehouse, district int) random {
	return newRandom(p.seed, uint64(s)<<48|uint64(warehouse)<<8|uint64(district))
}

func (p population) eachWarehouse(s stream, out *populate.Rows, fill func(r random, w int)) {
	for w := 1; w <= p.warehouses && out.Wanted(); w++ {
		fill(p.random(s, w, 0), w)
	}
}

func (p population) eachDistrict(s stream, out *populate.Rows, fill func(r random, w, d int)) {
	p.eachWarehouse(s, out, func(_ random, w int) {
		for d := 1; d <= districtsPerWarehouse; d++ {
			fill(p.random(s, w, d), w, d)
		}
	})
}

func (p population) items(out *populate.Rows) {
	r := p.random(itemStream, 0, 0)
	for i := 1; i <= items; i++ {
		out.Ints(i, r.Between(1, 10_000)).Text(r.Word(14, 24)).Decimal(r.Between(100, 10_000), 2).Text(r.brand()).End()
	}
}

func (p population) warehouseRows(out *populate.Rows) {
	p.eachWarehouse(warehouseStream, out, func(r random, w int) {
		out.Ints(w).Text(r.Word(6, 10)).Text(r.address()...).Decimal(r.Between(0, 2000), 4).Text("300000.00").End()
	})
}

func (p population) stock(out *populate.Rows) {
	p.eachWarehouse(stockStream, out, func(r random, w int) {
		for i := 1; i <= items; i++ {
			out.Ints(i, w, r.Between(10, 100))
			for range districtsPerWarehouse {
				out.Text(r.Word(24, 24))
			}
			out.Ints(0, 0, 0).Text(r.brand()).End()
		}
	})
}

func (p population) districts(out *populate.Rows) {
	p.eachDistrict(districtStream, out, func(r random, w, d int) {
		out.Ints(d, w).Text(r.Word(6, 10)).Text(r.address()...).Decimal(r.Between(0, 2000), 4)
		out.Text("30000.00").Ints(customersPerDistrict + 1).End()
	})
}

func (p population) customers(out *populate.Rows) {
	p.eachDistrict(customerStream, out, func(r random, w, d int) {
		for c := 1; c <= customersPerDistrict; c++ {
			name, credit := c-1, "GC"
			if c > 1000 {
				name = r.nonUniform(255, lastNameAtLoad, 0, 999)
			}
			if r.Percent(10) {
				credit = "BC"
			}
			out.Ints(c, d, w).Text(r.Word(8, 16)).Text("OE", lastName(name)).Text(r.address()...)
			out.Text(r.Symbols(populate.Digits, 16), loadDate, credit, "50000.00").Decimal(r.Between(0, 5000), 4)
			out.Text("-10.00", "10.00").Ints(1, 0).Text(r.Word(300, 500)).End()
		}
	})
}

func (p population) history(out *populate.Rows) {
	p.eachDistrict(historyStream, out, func(r random, w, d int) {
		for c := 1; c <= customersPerDistrict; c++ {
			out.Ints(c, d, w, d, w).Text(loadDate, "10.00").Text(r.Word(12, 24)).End()
		}
	})
}

func (p population) orders(out *populate.Rows) {
	p.eachDistrict(orderStream, out, func(r random, w, d int) {
		lineCounts := p.random(lineCountStream, w, d)
		for i, customer := range r.Perm(customersPerDistrict) {
			out.Ints(i+1, d, w, customer+1).Text(loadDate)
			if i+1 < firstUndelivered {
				out.Ints(r.Between(1, 10))
			} else {
				out.Text(populate.Null)
			}
			out.Ints(lineCounts.Between(fewestLines, mostLines), 1).End()
		}
	})
}

func (p population) orderLines(out *populate.Rows) {
	p.eachDistrict(lineStream, out, func(r random, w, d int) {
		lineCounts := p.random(lineCountStream, w, d)
		for o := 1; o <= customersPerDistrict; o++ {
			for line := range lineCounts.Between(fewestLines, mostLines) {
				out.Ints(o, d, w, line+1, r.Between(1, items), w)
				if o < firstUndelivered {
					out.Text(loadDate, "5", "0.00")
				} else {
					out.Text(populate.Null, "5").Decimal(r.Between(1, 999_999), 2)
				}
				out.Text(r.Word(24, 24)).End()
			}
		}
	})
}

func (p population) newOrders(out *populate.Rows) {
	p.eachDistrict(orderStream, out, func(_ random, w, d int) {
		for o := firstUndelivered; o <= customersPerDistrict; o++ {
			out.Ints(o, d, w).End()
		}
	})
}
