// Command relay passes TCP connections on with a delay each way, for tests on a kernel that has no netem.
// Its arguments are the delay, the address to listen on, and the one to connect to.
package main

import (
	"log"
	"net"
	"os"
	"time"
)

func main() {
	delay, err := time.ParseDuration(os.Args[1])
	if err != nil {
		log.Fatal(err)
	}
	listener, err := net.Listen("tcp", os.Args[2])
	for err == nil {
		var near net.Conn
		if near, err = listener.Accept(); err == nil {
			go relay(near, os.Args[3], delay)
		}
	}
	log.Fatal(err)
}

func relay(near net.Conn, address string, delay time.Duration) {
	far, err := net.Dial("tcp", address)
	if err != nil {
		near.Close()
		return
	}
	go pass(near, far, delay)
	pass(far, near, delay)
}

func pass(from, to net.Conn, delay time.Duration) {
	type chunk struct {
		data []byte
		due  time.Time
	}
	chunks := make(chan chunk, 256)
	go func() {
		defer to.Close()
		for c := range chunks {
			time.Sleep(time.Until(c.due))
			if _, err := to.Write(c.data); err != nil {
				from.Close()
			}
		}
	}()
	defer close(chunks)
	for buffer := make([]byte, 1<<16); ; {
		n, err := from.Read(buffer)
		if err != nil {
			return
		}
		chunks <- chunk{append([]byte(nil), buffer[:n]...), time.Now().Add(delay)}
	}
}
