package protocol

import (
	"bufio"
	"encoding/binary"
	"fmt"
	"io"
	"sync"

	"trefoil/internal/codec"
)

// A message is its length, in lengthSize bytes, and its encoding.
const (
	lengthSize   = 8
	maxMessage   = 1 << 32
	pipeCapacity = 64 << 10
)

// Conn is one end of the channel between a library and its compiler process. It sends values of type
// Out and receives values of type In.
type Conn[Out, In any] struct {
	sending sync.Mutex
	writer  io.Writer
	reader  *bufio.Reader
}

// NewConn returns a Conn that reads from r and writes to w.
func NewConn[Out, In any](r io.Reader, w io.Writer) *Conn[Out, In] {
	return &Conn[Out, In]{writer: w, reader: bufio.NewReaderSize(r, pipeCapacity)}
}

// Send writes one message. It may be called from several goroutines.
func (c *Conn[Out, In]) Send(message *Out) error {
	data := codec.Append(make([]byte, lengthSize), message)
	binary.LittleEndian.PutUint64(data, uint64(len(data)-lengthSize))
	c.sending.Lock()
	defer c.sending.Unlock()
	_, err := c.writer.Write(data)
	return err
}

// Receive waits for the next message. It returns io.EOF when the other end has closed the channel.
func (c *Conn[Out, In]) Receive() (*In, error) {
	var header [lengthSize]byte
	if _, err := io.ReadFull(c.reader, header[:]); err != nil {
		return nil, err
	}
	length := binary.LittleEndian.Uint64(header[:])
	if length > maxMessage {
		return nil, fmt.Errorf("%q is not the length of a message", header)
	}
	data := make([]byte, length)
	if _, err := io.ReadFull(c.reader, data); err != nil {
		return nil, err
	}
	message := new(In)
	return message, codec.Unmarshal(data, message)
}
