package process

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net"
	"os"
	"syscall"
	"time"
)

// We talk with a sandbox's agent in JSON, one packet a message. Open files travel with a message.
const (
	maxMessage = 128 << 10
	maxFiles   = 16
)

type requestKind string

const (
	// These go to the control socket. The first file is a new socket for the answers.
	dialRequest   requestKind = "dial"
	listenRequest requestKind = "listen"
	folderRequest requestKind = "folder"
	startRequest  requestKind = "start"
	createRequest requestKind = "create"
	diagRequest   requestKind = "diag"
	killRequest   requestKind = "kill"
	// These go to the socket of a started program.
	signalRequest requestKind = "signal"
	stopRequest   requestKind = "stop"
)

type request struct {
	Kind      requestKind
	Address   string
	Argv, Env []string
	Dir, Path string
	Mode      fs.FileMode
	Pid       int
	Signal    syscall.Signal
	Grace     time.Duration
}

type answer struct {
	Errno syscall.Errno // The cause of a failure, if it was a system call.
	Error string        // Any other failure.
	Pid   int           // That of a started program, inside the sandbox.
	Exit  Exit
}

func send[T request | answer](to *net.UnixConn, message T, files ...*os.File) error {
	data, err := json.Marshal(message)
	if err != nil {
		return err
	}
	if len(data) > maxMessage || len(files) > maxFiles {
		return syscall.E2BIG
	}
	var descriptors []int
	for _, file := range files {
		raw, err := file.SyscallConn() // Fd would make a socket blocking.
		if err == nil {
			err = raw.Control(func(fd uintptr) { descriptors = append(descriptors, int(fd)) })
		}
		if err != nil {
			return err
		}
	}
	_, _, err = to.WriteMsgUnix(data, syscall.UnixRights(descriptors...), nil)
	return err
}

func receive[T request | answer](from *net.UnixConn) (message T, files []*os.File, err error) {
	size, err := nextSize(from)
	if err != nil {
		return message, nil, err
	}
	data, extra := make([]byte, min(size, maxMessage)+1), make([]byte, syscall.CmsgSpace(4*maxFiles))
	n, extraSize, _, _, err := from.ReadMsgUnix(data, extra)
	if err != nil {
		return message, nil, err
	}
	if n == 0 {
		return message, nil, io.EOF
	}
	parts, err := syscall.ParseSocketControlMessage(extra[:extraSize])
	for _, part := range parts {
		descriptors, _ := syscall.ParseUnixRights(&part) // A part of another kind holds no files.
		for _, fd := range descriptors {
			files = append(files, os.NewFile(uintptr(fd), "a file from the sandbox"))
		}
	}
	return message, files, errors.Join(err, json.Unmarshal(data[:n], &message))
}

// nextSize waits for a message and returns its size. Many goroutines wait at once, and a
// buffer for the largest message in each would cost more than the rest of the sandbox.
func nextSize(from *net.UnixConn) (size int, err error) {
	raw, err := from.SyscallConn()
	if err != nil {
		return 0, err
	}
	var failure error
	err = raw.Read(func(fd uintptr) bool {
		size, _, failure = syscall.Recvfrom(int(fd), nil, syscall.MSG_PEEK|syscall.MSG_TRUNC)
		return !errors.Is(failure, syscall.EAGAIN)
	})
	return max(size, 0), errors.Join(err, failure)
}

// receiveFile reads an answer that is one file, or a failure.
func receiveFile(from *net.UnixConn) (*os.File, answer, error) {
	answer, files, err := receive[answer](from)
	switch {
	case err != nil:
		err = fmt.Errorf("the sandbox has ended: %w", err)
	case answer.Errno != 0:
		err = answer.Errno
	case len(files) != 1:
		err = errors.New(answer.Error)
	default:
		return files[0], answer, nil
	}
	closeAll(files)
	return nil, answer, err
}

// failure is the answer that reports an error.
func failure(err error) answer {
	errno, _ := errors.AsType[syscall.Errno](err)
	return answer{Errno: errno, Error: err.Error()}
}

func closeAll(files []*os.File) {
	for _, file := range files {
		file.Close()
	}
}

// unixConn turns a file into a connection, and closes the file.
func unixConn(file *os.File) (*net.UnixConn, error) {
	defer file.Close()
	conn, err := net.FileConn(file)
	if err != nil {
		return nil, err
	}
	return conn.(*net.UnixConn), nil
}
