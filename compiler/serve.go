package compiler

import (
	"io"
	"runtime"

	"github.com/pkg/errors"

	"trefoil/internal/protocol"
)

// Serve answers the requests that arrive on r until it is closed. It does not wait for those that
// are then under way: nobody is left to want them.
func (c *Compiler) Serve(r io.Reader, w io.Writer) error {
	conn := protocol.NewConn[protocol.Reply, protocol.Request](r, w)
	// There are more turns than cores, so that a short request need not wait for long ones to end.
	turns := make(chan struct{}, 2*runtime.GOMAXPROCS(0))
	for {
		request, err := conn.Receive()
		if errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return errors.Wrap(err, "reading a request")
		}
		go func() {
			// If the client has gone, Receive says so.
			_ = conn.Send(&protocol.Reply{ID: request.ID, Status: protocol.StatusReceived})
			turns <- struct{}{}
			reply := c.Answer(request)
			<-turns
			_ = conn.Send(reply)
		}()
	}
}
