package logs_test

import (
	"bytes"
	"fmt"
	"io"
	"strings"
	"testing"

	"example.com/rewind/internal/logs"
	"example.com/rewind/record"
)

// BenchmarkRead reads one connection in each format, at two sizes. The transcript is the baseline.
func BenchmarkRead(b *testing.B) {
	options := logs.Options{Catalog: catalog, Create: func(h record.Header) (*record.Writer, error) {
		return record.NewWriter(io.Discard, h), nil
	}}
	for _, size := range []int{10_000, 100_000} {
		lines := script(1, gui+strings.Repeat("|ppo #1 2 3 4|bct 1 2 0 1 0 0 2 0 0", size/2))
		for _, format := range []struct {
			name string
			file []byte
		}{
			{"transcript", transcript(b, lines)},
			{"pcap", ethernet.save(b, packets(lines, lineWire, nil))},
			{"socat", socat(lines, nil)},
			{"netcat", styles["netcat"].save(lines)},
			{"prefixed", styles["ISO time"].save(lines)},
		} {
			b.Run(fmt.Sprintf("%s/%d", format.name, size), func(b *testing.B) {
				for b.Loop() {
					_, err := logs.Read(bytes.NewReader(format.file), options)
					must(b, err)
				}
				b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N*size), "ns/line")
			})
		}
	}
}
