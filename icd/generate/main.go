// Command generate writes the platform's answers as rows of a C table, so that the ICD stub and the core cannot
// disagree. It may import api and cl.
package main

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"log"
	"os"

	"trefoil/api"
	"trefoil/cl"
)

func main() {
	var table bytes.Buffer
	for name := uint32(cl.PlatformProfile); name <= cl.PlatformICDSuffixKHR; name++ {
		if value, err := api.GetPlatformInfo(name); err == nil {
			writeRow(&table, name, encode(value))
		}
	}
	if err := os.WriteFile(os.Args[1], table.Bytes(), 0o644); err != nil {
		log.Fatal(err)
	}
}

func writeRow(table *bytes.Buffer, name uint32, value []byte) {
	fmt.Fprintf(table, `{%#x, %d, "`, name, len(value))
	for _, b := range value {
		fmt.Fprintf(table, `\%o`, b)
	}
	table.WriteString("\"},\n")
}

func encode(value any) []byte {
	switch value := value.(type) {
	case string:
		return append([]byte(value), 0)
	case []cl.Feature:
		var list []byte
		for _, feature := range value {
			var name [cl.NameVersionMaxNameSize]byte
			copy(name[:], feature.Name)
			list = append(binary.NativeEndian.AppendUint32(list, uint32(feature.Version)), name[:]...)
		}
		return list
	}
	number, err := binary.Append(nil, binary.NativeEndian, value)
	if err != nil {
		log.Fatal(err)
	}
	return number
}
