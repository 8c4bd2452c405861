package engine

import (
	"bytes"
	"encoding/binary"
	"encoding/json"
	"math"

	"github.com/setwise/setwise/go/internal/wasm"
)

const (
	word       = 4        // a pointer, a size_t or a uint32_t
	bufferSize = 2 * word // SetwiseBuffer: data, len
	inputSize  = 3 * word // SetwiseInput: data, len, format
	statusOK   = 0
)

// An instance is one copy of the library's memory, holding at most one handle.
type instance struct {
	module *wasm.Module
	handle int32
}

func newInstance(block, rules, resourceType []byte) (*instance, error) {
	return compiled(wasm.Xsetwise_compile, block, rules, resourceType)
}

// A compiler is setwise_compile, or another function with its arguments.
type compiler func(m *wasm.Module, block, blockLen, rules, rulesLen, name, nameLen, handle, buffer int32) int32

func compiled(compile compiler, block, rules, resourceType []byte) (*instance, error) {
	in := &instance{module: wasm.New()}
	f, err := in.newFrame(bufferSize+word, block, rules, resourceType)
	if err != nil {
		return nil, err
	}
	buffer, handle := f.start, f.start+bufferSize
	status := compile(in.module,
		f.addresses[0], int32(len(block)),
		f.addresses[1], int32(len(rules)),
		f.addresses[2], int32(len(resourceType)),
		handle, buffer)
	if _, err := in.take(status, buffer); err != nil {
		return nil, err
	}
	in.handle = in.load(handle)
	in.free(f)
	return in, nil
}

func (in *instance) run(operation Operation, inputs []Input, output Format) (result, withheld []byte, err error) {
	var outputs [1][]byte
	result, err = in.call(inputs, outputs[:], func(table, withheld, buffer int32) int32 {
		return wasm.Xsetwise_reconcile(in.module, in.handle, int32(operation), table, int32(len(inputs)), int32(output), buffer, withheld)
	})
	return result, outputs[0], err
}

// call lends the inputs to a function of the library, and takes its result. The
// function may fill a further buffer for each of outputs.
func (in *instance) call(inputs []Input, outputs [][]byte, function func(table, outputs, buffer int32) int32) ([]byte, error) {
	buffers := bufferSize * (1 + len(outputs))
	f, err := in.lend(buffers, inputs)
	if err != nil {
		return nil, err
	}
	buffer, table := f.start, f.start+int32(buffers)
	result, err := in.take(function(table, buffer+bufferSize, buffer), buffer)
	for i := range outputs {
		outputs[i] = in.drain(buffer + int32(1+i)*bufferSize)
	}
	in.free(f) // not deferred: after a trap the library must not be entered again
	return result, err
}

// lend makes a frame whose header is followed by an array of the inputs.
func (in *instance) lend(header int, inputs []Input) (frame, error) {
	data := make([][]byte, len(inputs))
	for i, input := range inputs {
		data[i] = input.Data
	}
	f, err := in.newFrame(header+inputSize*len(inputs), data...)
	if err != nil {
		return f, err
	}
	for i, input := range inputs {
		in.store(f.start+int32(header+i*inputSize), f.addresses[i], int32(len(input.Data)), int32(input.Format))
	}
	return f, nil
}

// drain copies out and frees a buffer that the library filled.
func (in *instance) drain(buffer int32) []byte {
	content := bytes.Clone(in.from(in.load(buffer))[:in.load(buffer+word)])
	wasm.Xsetwise_buffer_free(in.module, buffer)
	return content
}

// take drains the buffer that holds a call's result or its error.
func (in *instance) take(status, buffer int32) ([]byte, error) {
	result := in.drain(buffer)
	if status == statusOK {
		return result, nil
	}
	refusal := new(Error)
	if err := json.Unmarshal(result, refusal); err != nil {
		return nil, &Error{Kind: "internal", Message: "unreadable error: " + err.Error()}
	}
	return nil, refusal
}

// A frame is one allocation for a call: a header, then a copy of each argument.
type frame struct {
	start, size int32
	addresses   []int32
}

func (in *instance) newFrame(header int, arguments ...[]byte) (frame, error) {
	size := int64(header)
	for _, argument := range arguments {
		size += int64(len(argument))
	}
	f := frame{size: int32(size)}
	if size <= math.MaxInt32 {
		f.start = wasm.Xsetwise_alloc(in.module, f.size)
	}
	if f.start == 0 {
		return f, &Error{Kind: "limit", Message: "the input does not fit in the engine's memory"}
	}
	next := f.start + int32(header)
	for _, argument := range arguments {
		f.addresses = append(f.addresses, next)
		next += int32(copy(in.from(next), argument))
	}
	return f, nil
}

func (in *instance) free(f frame) { wasm.Xsetwise_dealloc(in.module, f.start, f.size) }

// from returns memory from address on. Any call into the library may move it.
func (in *instance) from(address int32) []byte {
	return (*in.module.Xmemory().Slice())[uint32(address):]
}

func (in *instance) load(address int32) int32 {
	return int32(binary.LittleEndian.Uint32(in.from(address)))
}

func (in *instance) store(address int32, words ...int32) {
	for i, w := range words {
		binary.LittleEndian.PutUint32(in.from(address+int32(i)*word), uint32(w))
	}
}
