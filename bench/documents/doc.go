// Package documents measures the document readers against baselines in the same run.
//
//	DOCUMENT_PDFS='/usr/share/doc/*/*.pdf' go test ./bench/documents -run '^$' -bench . -benchtime 3x
package documents
