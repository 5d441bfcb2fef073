package call

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"

	"google.golang.org/protobuf/proto"

	"github.com/qamesh/qamesh/libs/records"
)

// Paged is a request for one page of a list.
type Paged interface {
	GetPageSize() uint32
	GetPageToken() string
}

// PageSize is that which a request asks for, or the usual one.
func PageSize(req Paged) int { return int(cmp.Or(req.GetPageSize(), 50)) }

// BadToken refuses a page token.
func BadToken() error { return Invalid("page_token", "it is not the next_page_token of this list") }

// A Query lists a table that has a position. A page starts where the last ended, whatever has been added since.
type Query struct {
	text   string
	args   []any
	newest bool
	// narrowed is set once Is has picked the index.
	narrowed bool
}

// Oldest starts a query for "COLUMNS FROM TABLE", in the order of the positions.
func Oldest(from string) *Query { return &Query{text: "SELECT position, " + from + " WHERE TRUE"} }

// Newest is Oldest in reverse.
func Newest(from string) *Query { return &Query{text: Oldest(from).text, newest: true} }

// Where adds a condition, in which each ? stands for the next argument.
func (q *Query) Where(condition string, args ...any) *Query {
	for _, arg := range args {
		q.args = append(q.args, arg)
		condition = strings.Replace(condition, "?", fmt.Sprint("$", len(q.args)), 1)
	}
	q.text += " AND " + condition
	return q
}

// If adds a condition, unless its argument is empty.
func (q *Query) If(condition, arg string) *Query {
	if arg == "" {
		return q
	}
	return q.Where(condition, arg)
}

// Is adds a filter, unless its value is "" or 0. Only the first can use an index, so those that narrow most must come first:
// the database has no statistics, and would as soon go through every execution that passed as those of one commit.
func (q *Query) Is(column string, value any) *Query {
	if value == "" || value == 0 {
		return q
	} else if q.narrowed {
		column = "COALESCE(" + column + ", NULL)"
	}
	q.narrowed = true
	return q.Where(column+" = ?", value)
}

// Page returns a page of rows, and the token of the next; "" after the last.
func Page[T any](tx records.Tx, q *Query, req Paged, columns func(*T) []any) (page []T, next string, err error) {
	beyond, order := "position > ?", "ASC"
	if q.newest {
		beyond, order = "position < ?", "DESC"
	}
	if token := req.GetPageToken(); token != "" {
		position, err := strconv.ParseInt(token, 10, 64)
		if err != nil {
			return nil, "", BadToken()
		}
		q.Where(beyond, position)
	}
	type row struct {
		position int64
		value    T
	}
	size := PageSize(req)
	rows, err := records.Rows(tx, func(r *row) []any { return append([]any{&r.position}, columns(&r.value)...) },
		fmt.Sprintf("%s ORDER BY position %s LIMIT %d", q.text, order, size+1), q.args...)
	if len(rows) > size {
		rows, next = rows[:size], strconv.FormatInt(rows[size-1].position, 10)
	}
	for _, r := range rows {
		page = append(page, r.value)
	}
	return page, next, err
}

// Bodies is Page for one column of messages.
func Bodies[M proto.Message](tx records.Tx, q *Query, req Paged) ([]M, string, error) {
	return Page(tx, q, req, func(m *M) []any { return []any{records.Fill(m)} })
}

// Offset reads the token of a list that is paged by counting.
func Offset(req Paged) (int, error) {
	from, err := strconv.ParseUint(cmp.Or(req.GetPageToken(), "0"), 10, 30)
	if err != nil {
		return 0, BadToken()
	}
	return int(from), nil
}

// Slice is Page for a list that is in memory.
func Slice[T any](all []T, req Paged) (page []T, next string, err error) {
	from, err := Offset(req)
	if err != nil {
		return nil, "", err
	}
	if page = all[min(from, len(all)):]; len(page) > PageSize(req) {
		page, next = page[:PageSize(req)], strconv.Itoa(from+PageSize(req))
	}
	return page, next, nil
}
