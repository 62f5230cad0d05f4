{{template "item"}}
{{template "show item"}}
{{template "show bids"}}
