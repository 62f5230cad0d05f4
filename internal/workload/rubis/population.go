package rubis

import (
	"fmt"
	"time"

	"harness/internal/populate"
)

const (
	categories, regions                = 20, 62
	mostBids                           = 20
	longestDescription, longestComment = 7168, 2048
)

// population has the proportions of the published database: a million users, 500,000 items sold and 33,000 for sale.
// The items that were sold have the first numbers.
type population struct{ users int }

func (p population) oldItems() int { return p.users / 2 }
func (p population) items() int    { return p.users / 30 }

func nickname(user int) string { return fmt.Sprint("user", user) }

// day is noon, so many days after the day that the scripts take for today.
func day(after int) string {
	return time.Date(2020, 1, 1+after, 12, 0, 0, 0, time.UTC).Format(time.DateTime)
}

// bidsOn is the same for an item's row and for its bids, which are made from other random numbers.
func bidsOn(item int) int { return item * 8 % (mostBids + 1) }

// price is in cents, after so many bids.
func price(item, bids int) int { return 100 + item*7919%50_000 + 250*bids }

// tables lists the slowest to load first.
func (p population) tables() []populate.Table {
	named := func(r populate.Random, id int, out *populate.Rows) { out.Ints(id).Text(r.Word(8, 25)).End() }
	return []populate.Table{
		populate.Numbered("old_items", p.oldItems(), p.item),
		populate.Numbered("comments", p.oldItems(), p.comment),
		populate.Numbered("users", p.users, p.user),
		populate.Numbered("items", p.items(), func(r populate.Random, n int, out *populate.Rows) { p.item(r, p.oldItems()+n, out) }),
		populate.Numbered("bids", p.items(), p.bids),
		populate.Numbered("buy_now", p.oldItems()/10, p.purchase),
		populate.Numbered("categories", categories, named),
		populate.Numbered("regions", regions, named),
	}
}

func (population) user(r populate.Random, id int, out *populate.Rows) {
	out.Ints(id).Text(r.Word(5, 15), r.Word(5, 15), nickname(id), nickname(id), nickname(id)+"@auction.example").Ints(r.Between(-5, 20))
	out.Decimal(0, 2).Text(day(-r.Between(1, 700))).Ints(r.Between(1, regions)).End()
}

func (p population) item(r populate.Random, id int, out *populate.Rows) {
	quantity, reserve, buyNow, ends := 1, 0, 0, r.Between(1, 7)
	if r.Percent(20) {
		quantity = r.Between(2, 10)
	}
	if r.Percent(40) {
		reserve = price(id, r.Between(1, mostBids))
	}
	if r.Percent(10) {
		buyNow = price(id, 2*mostBids)
	}
	if id <= p.oldItems() {
		ends = -r.Between(1, 100)
	}
	out.Ints(id).Text(r.Word(20, 60), r.Word(1, longestDescription)).Decimal(price(id, 0), 2).Ints(quantity).Decimal(reserve, 2).Decimal(buyNow, 2)
	out.Ints(bidsOn(id)).Decimal(price(id, bidsOn(id)), 2).Text(day(ends-7), day(ends)).Ints(r.Between(1, p.users), r.Between(1, categories)).End()
}

func (p population) bids(r populate.Random, n int, out *populate.Rows) {
	item := p.oldItems() + n
	for bid := 1; bid <= bidsOn(item); bid++ {
		out.Ints(n*mostBids+bid, r.Between(1, p.users), item, 1).Decimal(price(item, bid), 2).Decimal(price(item, bid), 2).Text(day(-r.Between(0, 6))).End()
	}
}

// comment is on nineteen in twenty of the items that were sold.
func (p population) comment(r populate.Random, item int, out *populate.Rows) {
	if r.Percent(95) {
		out.Ints(item, r.Between(1, p.users), r.Between(1, p.users), item, r.Between(-5, 5)).Text(day(-r.Between(1, 100)), r.Word(1, longestComment)).End()
	}
}

func (p population) purchase(r populate.Random, id int, out *populate.Rows) {
	out.Ints(id, r.Between(1, p.users), 10*id, 1).Text(day(-r.Between(1, 100))).End()
}
