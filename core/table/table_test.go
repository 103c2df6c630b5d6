package table_test

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"golang.org/x/net/html"

	"forage/core/dom"
	"forage/core/fault"
	"forage/core/table"
)

func firstTable(t *testing.T, page string) *html.Node {
	t.Helper()
	root, err := dom.Parse([]byte(page))
	if err != nil {
		t.Fatal(err)
	}
	return dom.Find(root, table.Is)
}

func TestIsData(t *testing.T) {
	essay := strings.Repeat("<p>A paragraph.</p>", 9)
	for page, want := range map[string]bool{
		"<table><tr><th>a<th>b<tr><td>1<td>2":                                             true,
		"<table><tr><td>a<td>1<tr><td>b<td>2":                                             true,
		"<table><tr><th>Name<tr><td>a<tr><td>b":                                           true,
		"<table><tr><th>a<th>b<tr><td>1<td>" + essay:                                      true,
		"<div role=grid><p role=row><i role=columnheader>a</i><p role=row><i role=cell>1": true,
		"<table role=presentation><tr><td>a<td>1<tr><td>b<td>2":                           false,
		"<table><tr><td>a<tr><td>b":                                                       false,
		"<table><tr><td>menu<td>" + essay + "<tr><td>a<td>b":                              false,
		"<table><tr><td>a<td><table><tr><td>b</table><tr><td>c<td>d":                      false,
		"<table><tr><td><img src=a><td>a<tr><td><img src=b><td>b":                         false,
		"<table><tr><td data-line-number=1>1<td>a<tr><td data-line-number=2>2<td>b":       false,
		"<table></table>": false,
	} {
		if got := table.IsData(firstTable(t, page)); got != want {
			t.Errorf("IsData(%s) = %v", page, got)
		}
	}
}

func describe(grid table.Grid) string {
	var rows []string
	for _, row := range grid.Rows {
		text := ""
		for _, cell := range row {
			if cell == nil {
				text += "."
			} else {
				text += dom.Text(cell)
			}
		}
		rows = append(rows, text)
	}
	return fmt.Sprint(grid.HeaderRows, rows)
}

func TestExpand(t *testing.T) {
	for page, want := range map[string]string{
		"<tr><th rowspan=2>a<th colspan=2>b<tr><th>c<th>d<tr><td>1<td>2<td>3": "2 [abb acd 123]",
		"<tr><td>a<td>b<td rowspan=9>c<tr><td>d":                              "0 [abc d.c]",
		"<tbody><tr><td rowspan=0>a<td>b<tr><td>c<tbody><tr><td>d<td>e":       "0 [ab ac de]",
		"<tfoot><tr><td>f<thead><tr><td>h<tbody><tr><td>b":                    "1 [h b f]",
		"<tr><td colspan=100%>a<tr><td colspan=x>b<td colspan=0>c":            "0 [aa bc]",
		"<tr><th>a<th>b<tr><th colspan=2>c<tr><td>d<td>e":                     "1 [ab cc de]",
		"<tr><td><b>a</b><td><b>b</b><tr><td>c<td>d":                          "1 [ab cd]",
		"<tr><th>a<td>1<tr><th>b<td>2":                                        "0 [a1 b2]",
	} {
		if grid, err := table.Expand(firstTable(t, "<table>"+page), nil); err != nil || describe(grid) != want {
			t.Errorf("%s: got %s, %v; want %s", page, describe(grid), err, want)
		}
	}
}

// Cutting a rectangle into tiles and writing each as a merged cell must give the rectangle back.
func TestExpandRestoresAnyTiling(t *testing.T) {
	const size = 6
	for seed := range uint64(500) {
		random := rand.New(rand.NewPCG(seed, 1))
		var tiles [size][size]string
		var page strings.Builder
		for y := range size {
			page.WriteString("<tr>")
			for x := range size {
				if tiles[y][x] != "" {
					continue
				}
				across, down, name := 1, 1+random.IntN(min(3, size-y)), fmt.Sprint(y, "-", x)
				for x+across < size && tiles[y][x+across] == "" && y > 0 && random.IntN(2) == 0 {
					across++
				}
				for i := range across * down {
					tiles[y+i/across][x+i%across] = name
				}
				fmt.Fprintf(&page, "<td colspan=%d rowspan=%d>%s", across, down, name)
			}
		}
		grid, err := table.Expand(firstTable(t, "<table>"+page.String()), nil)
		if err != nil || len(grid.Rows) != size || grid.Columns() != size {
			t.Fatalf("%s: got %s, %v", page.String(), describe(grid), err)
		}
		for i := range size * size {
			if dom.Text(grid.Rows[i/size][i%size]) != tiles[i/size][i%size] {
				t.Fatalf("%s: got %s", page.String(), describe(grid))
			}
		}
	}
}

func TestExpandRefusesAbsurdGrids(t *testing.T) {
	for _, rows := range []string{
		strings.Repeat("<tr><td colspan=1000>a", 1100),
		"<tr>" + strings.Repeat("<td>a", 2000) + strings.Repeat("<tr><td>b", 2000),
	} {
		if _, err := table.Expand(firstTable(t, "<table>"+rows), nil); !fault.Is(err, fault.ContentTooComplex) {
			t.Errorf("%.40s: got %v", rows, err)
		}
	}
}
