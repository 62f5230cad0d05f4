package tpcc

const (
	fewestLines = 5
	mostLines   = 15
	unusedItem  = items + 1
)

// A request is one transaction with its input. Its arguments last until the next draw.
type request struct {
	shape
	arguments []int
	rollsBack bool
}

// lookup is how a transaction names its customer.
type lookup string

const (
	byNumber lookup = "by_number"
	byName   lookup = "by_name"
)

// someCustomer draws a last name 60% of the time, and otherwise a number.
func (in *inputs) someCustomer() (lookup, int) {
	if in.Percent(60) {
		return byName, in.nonUniform(255, lastNameAtRun, 0, 999)
	}
	return byNumber, in.customer()
}

// newOrder draws the input of clause 2.4.1.
func (in *inputs) newOrder(home int) request {
	lines, rollsBack := in.Between(fewestLines, mostLines), in.Percent(1)
	arguments := append(in.arguments[:0], home, in.district(), in.customer())
	for line := 1; line <= lines; line++ {
		item, supplier := in.item(), home
		if rollsBack && line == lines {
			item = unusedItem
		}
		if in.Percent(1) {
			supplier = in.otherWarehouse(home, in.warehouses)
		}
		arguments = append(arguments, item, supplier, in.Between(1, 10))
	}
	return request{shape: shape{Kind: NewOrder, Lines: lines}, arguments: arguments, rollsBack: rollsBack}
}

// payment draws the input of clause 2.5.1.
func (in *inputs) payment(home int) request {
	district := in.district()
	customerWarehouse, customerDistrict := home, district
	if in.Percent(15) {
		customerWarehouse, customerDistrict = in.otherWarehouse(home, in.warehouses), in.district()
	}
	by, customer := in.someCustomer()
	arguments := append(in.arguments[:0], home, district, customerWarehouse, customerDistrict, customer, in.Between(100, 500_000))
	return request{shape: shape{Kind: Payment, Lookup: by}, arguments: arguments}
}

// orderStatus draws the input of clause 2.6.1.
func (in *inputs) orderStatus(home int) request {
	by, customer := in.someCustomer()
	return request{shape: shape{Kind: OrderStatus, Lookup: by}, arguments: append(in.arguments[:0], home, in.district(), customer)}
}

// delivery draws the input of clause 2.7.1.
func (in *inputs) delivery(home int) request {
	return request{shape: shape{Kind: Delivery}, arguments: append(in.arguments[:0], home, in.Between(1, 10))}
}

// stockLevel draws the input of clause 2.8.1.
func (in *inputs) stockLevel(home int) request {
	return request{shape: shape{Kind: StockLevel}, arguments: append(in.arguments[:0], home, in.district(), in.Between(10, 20))}
}
