package grid

const (
	mostTitles = 20
	sampleRows = 100
)

// countTitles is the number of rows above the header: a title, a note, "Exported on | date".
func countTitles(rows []Row) int {
	sample := rows[:min(len(rows), sampleRows)]
	width, wideRows, left := 0, 0, 0
	for i, row := range sample {
		width = max(width, len(row.Cells))
		if len(row.Cells) > 1 {
			wideRows++
		}
		if i == 0 || row.Cells[0].Column < left {
			left = row.Cells[0].Column
		}
	}
	titles := 0
	for i, row := range sample[:max(min(len(sample)-1, mostTitles), 0)] {
		first, filled := row.Cells[0], len(row.Cells)
		// A header may leave its first cell empty, over the names of the rows.
		alone := filled == 1 && (first.Column == left || width > 2)
		short := filled == 2 && width > 2 && first.MoreRows == 0 && row.Cells[1].MoreColumns == 0
		if !alone && !short {
			break
		}
		gapBelow := sample[i+1].Index > row.Index+1
		if gapBelow || alone && titles == i {
			titles = i + 1
		}
	}
	// In a single column with a stray second cell, the rows above that cell are data.
	if wideRows*3 < titles || wideRows == 0 {
		return 0
	}
	return titles
}
