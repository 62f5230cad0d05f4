{{template "log in"}}
{{template "item"}}
{{template "show item"}}
