package tpcc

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

func (p population) eachWarehouse(s stream, out *rowWriter, fill func(r random, w int)) {
	for w := 1; w <= p.warehouses && out.err == nil; w++ {
		fill(p.random(s, w, 0), w)
	}
}

func (p population) eachDistrict(s stream, out *rowWriter, fill func(r random, w, d int)) {
	p.eachWarehouse(s, out, func(_ random, w int) {
		for d := 1; d <= districtsPerWarehouse; d++ {
			fill(p.random(s, w, d), w, d)
		}
	})
}

func (p population) items(out *rowWriter) {
	r := p.random(itemStream, 0, 0)
	for i := 1; i <= items; i++ {
		out.ints(i, r.between(1, 10_000)).letters(r, 14, 24).decimal(r.between(100, 10_000), 2).brand(r).end()
	}
}

func (p population) warehouseRows(out *rowWriter) {
	p.eachWarehouse(warehouseStream, out, func(r random, w int) {
		out.ints(w).letters(r, 6, 10).address(r).decimal(r.between(0, 2000), 4).text("300000.00").end()
	})
}

func (p population) stock(out *rowWriter) {
	p.eachWarehouse(stockStream, out, func(r random, w int) {
		for i := 1; i <= items; i++ {
			out.ints(i, w, r.between(10, 100))
			for range districtsPerWarehouse {
				out.letters(r, 24, 24)
			}
			out.ints(0, 0, 0).brand(r).end()
		}
	})
}

func (p population) districts(out *rowWriter) {
	p.eachDistrict(districtStream, out, func(r random, w, d int) {
		out.ints(d, w).letters(r, 6, 10).address(r).decimal(r.between(0, 2000), 4)
		out.text("30000.00").ints(customersPerDistrict + 1).end()
	})
}

func (p population) customers(out *rowWriter) {
	p.eachDistrict(customerStream, out, func(r random, w, d int) {
		for c := 1; c <= customersPerDistrict; c++ {
			name, credit := c-1, "GC"
			if c > 1000 {
				name = r.nonUniform(255, lastNameAtLoad, 0, 999)
			}
			if r.percent(10) {
				credit = "BC"
			}
			out.ints(c, d, w).letters(r, 8, 16).text("OE", lastName(name)).address(r)
			out.symbols(r, digits, 16).text("", loadDate, credit, "50000.00").decimal(r.between(0, 5000), 4)
			out.text("-10.00", "10.00").ints(1, 0).letters(r, 300, 500).end()
		}
	})
}

func (p population) history(out *rowWriter) {
	p.eachDistrict(historyStream, out, func(r random, w, d int) {
		for c := 1; c <= customersPerDistrict; c++ {
			out.ints(c, d, w, d, w).text(loadDate, "10.00").letters(r, 12, 24).end()
		}
	})
}

func (p population) orders(out *rowWriter) {
	p.eachDistrict(orderStream, out, func(r random, w, d int) {
		lineCounts := p.random(lineCountStream, w, d)
		for i, customer := range r.Perm(customersPerDistrict) {
			out.ints(i+1, d, w, customer+1).text(loadDate)
			if i+1 < firstUndelivered {
				out.ints(r.between(1, 10))
			} else {
				out.text(null)
			}
			out.ints(lineCounts.between(fewestLines, mostLines), 1).end()
		}
	})
}

func (p population) orderLines(out *rowWriter) {
	p.eachDistrict(lineStream, out, func(r random, w, d int) {
		lineCounts := p.random(lineCountStream, w, d)
		for o := 1; o <= customersPerDistrict; o++ {
			for line := range lineCounts.between(fewestLines, mostLines) {
				out.ints(o, d, w, line+1, r.between(1, items), w)
				if o < firstUndelivered {
					out.text(loadDate, "5", "0.00")
				} else {
					out.text(null, "5").decimal(r.between(1, 999_999), 2)
				}
				out.letters(r, 24, 24).end()
			}
		}
	})
}

func (p population) newOrders(out *rowWriter) {
	p.eachDistrict(orderStream, out, func(_ random, w, d int) {
		for o := firstUndelivered; o <= customersPerDistrict; o++ {
			out.ints(o, d, w).end()
		}
	})
}
