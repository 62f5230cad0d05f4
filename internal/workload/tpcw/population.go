package tpcw

import (
	"fmt"
	"strings"
	"time"

	"harness/internal/populate"
)

const (
	countries = 92
	// searchDigits is the width of the number that a title or an author's name is searched by.
	searchDigits = 7
	mostLines    = 5
)

var subjects = strings.Fields(`ARTS BIOGRAPHIES BUSINESS CHILDREN COMPUTERS COOKING HEALTH HISTORY HOME HUMOR LITERATURE MYSTERY
	NON-FICTION PARENTING POLITICS REFERENCE RELIGION ROMANCE SELF-HELP SCIENCE-NATURE SCIENCE-FICTION SPORTS YOUTH TRAVEL`)

// syllables is DigSyl of clause 4.6.2.8, which spells each digit of a number, padded to a width.
func syllables(number, width int) string {
	const pairs = "BAOGALRIRESEATULINNG"
	var text []byte
	for _, digit := range fmt.Sprintf("%0*d", width, number) {
		text = append(text, pairs[2*(digit-'0'):][:2]...)
	}
	return string(text)
}

// daysAgo counts back from a fixed day, so that the data depends on its size alone.
func daysAgo(days int) string {
	return time.Date(2020, 1, 1-days, 0, 0, 0, 0, time.UTC).Format(time.DateOnly)
}

// noonAgo is a time that every zone has.
func noonAgo(days int) string { return daysAgo(days) + " 12:00:00" }

func oneOf(r populate.Random, choices string) string {
	all := strings.Split(choices, ",")
	return all[r.IntN(len(all))]
}

// population generates the rows of clause 4.7.1, in the proportions of clause 4.3.
type population struct{ items, customers int }

func (p population) authors() int   { return p.items / 4 }
func (p population) addresses() int { return 2 * p.customers }
func (p population) orders() int    { return p.customers * 9 / 10 }

// tables lists the slowest to load first. The carts start empty.
func (p population) tables() []populate.Table {
	return []populate.Table{
		populate.Numbered("customer", p.customers, p.customer),
		populate.Numbered("order_line", p.orders(), p.orderLines),
		populate.Numbered("address", p.addresses(), p.address),
		populate.Numbered("orders", p.orders(), p.order),
		populate.Numbered("cc_xacts", p.orders(), p.payment),
		populate.Numbered("item", p.items, p.item),
		populate.Numbered("author", p.authors(), p.author),
		populate.Numbered("country", countries, p.country),
		populate.Numbered("shopping_cart_line", 0, nil),
	}
}

func (population) country(r populate.Random, id int, out *populate.Rows) {
	out.Ints(id).Text(r.Word(4, 20)).Decimal(r.Between(100_000, 200_000_000), 6).Text(r.Word(4, 18)).End()
}

// searchNumber gives each of the first rows its own number, and each later one any of those.
func searchNumber(r populate.Random, id, distinct int) string {
	if id > distinct {
		id = r.Between(1, distinct)
	}
	return syllables(id, searchDigits)
}

func (p population) author(r populate.Random, id int, out *populate.Rows) {
	out.Ints(id).Text(r.Word(3, 20), searchNumber(r, id, p.items/10)+r.Word(0, 6), r.Word(1, 20), daysAgo(r.Between(30*365, 110*365)), r.Word(125, 500)).End()
}

func (p population) item(r populate.Random, id int, out *populate.Rows) {
	author := id
	if id > p.authors() {
		author = r.Between(1, p.authors())
	}
	published, price := r.Between(30, 90*365), r.Between(100, 999_999)
	out.Ints(id).Text(r.Word(0, 23) + searchNumber(r, id, p.items/5) + r.Word(0, 23)).Ints(author)
	out.Text(daysAgo(published), r.Word(14, 60), subjects[r.IntN(len(subjects))], r.Word(100, 500))
	for range 5 {
		out.Ints(r.Between(1, p.items))
	}
	out.Text(fmt.Sprintf("img/thumb_%d.jpg", id), fmt.Sprintf("img/image_%d.jpg", id)).Decimal(price, 2).Decimal(price*r.Between(50, 100)/100, 2)
	out.Text(daysAgo(published - r.Between(1, 30))).Ints(r.Between(10, 30)).Text(r.Word(13, 13)).Ints(r.Between(20, 9999))
	out.Text(oneOf(r, "HARDBACK,PAPERBACK,USED,AUDIO,LIMITED-EDITION"), r.Word(14, 17)).End()
}

func (population) address(r populate.Random, id int, out *populate.Rows) {
	out.Ints(id).Text(r.Word(15, 40), r.Word(15, 40), r.Word(4, 30), r.Word(2, 20), r.Word(5, 10)).Ints(r.Between(1, countries)).End()
}

func (p population) customer(r populate.Random, id int, out *populate.Rows) {
	name, since := syllables(id, 0), r.Between(61, 730)
	out.Ints(id).Text(name, strings.ToLower(name), r.Word(8, 15), r.Word(8, 15)).Ints(r.Between(1, p.addresses()))
	out.Text(r.Symbols(populate.Digits, r.Between(9, 16)), name+"@"+r.Word(2, 9)+".example", daysAgo(since), daysAgo(since-r.Between(0, 60)), noonAgo(0), noonAgo(0))
	out.Decimal(r.Between(0, 50), 2).Decimal(0, 2).Decimal(r.Between(0, 99_999), 2).Text(daysAgo(r.Between(18*365, 100*365)), r.Word(100, 500)).End()
}

// orderAge makes the orders with the highest numbers the latest.
func (p population) orderAge(id int) int { return 1 + 60*(p.orders()-id)/p.orders() }

func (p population) order(r populate.Random, id int, out *populate.Rows) {
	subtotal, age := r.Between(1000, 999_999), p.orderAge(id)
	tax := subtotal * 825 / 10_000
	out.Ints(id, r.Between(1, p.customers)).Text(noonAgo(age)).Decimal(subtotal, 2).Decimal(tax, 2).Decimal(subtotal+tax+300, 2)
	out.Text(oneOf(r, "AIR,UPS,FEDEX,SHIP,COURIER,MAIL"), noonAgo(age-r.Between(0, 7))).Ints(r.Between(1, p.addresses()), r.Between(1, p.addresses()))
	out.Text(oneOf(r, "PROCESSING,SHIPPED,PENDING,DENIED")).End()
}

func (p population) orderLines(r populate.Random, order int, out *populate.Rows) {
	for line := range r.Between(1, mostLines) {
		out.Ints(order, line+1, r.Between(1, p.items), r.Between(1, 300)).Decimal(r.Between(0, 3), 2).Text(r.Word(20, 100)).End()
	}
}

func (p population) payment(r populate.Random, order int, out *populate.Rows) {
	out.Ints(order).Text(oneOf(r, "VISA,MASTERCARD,DISCOVER,AMEX,DINERS"), r.Symbols(populate.Digits, 16), r.Word(14, 30), daysAgo(-r.Between(10, 730)), r.Word(15, 15))
	out.Decimal(r.Between(1000, 999_999), 2).Text(noonAgo(p.orderAge(order))).Ints(r.Between(1, countries)).End()
}
