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

// An instance is one copy of the library's memory, holding one compiled schema.
type instance struct {
	module *wasm.Module
	schema int32
}

func newInstance(block, rules, resourceType []byte) (*instance, error) {
	in := &instance{module: wasm.New()}
	f, err := in.newFrame(bufferSize+word, block, rules, resourceType)
	if err != nil {
		return nil, err
	}
	buffer, handle := f.start, f.start+bufferSize
	status := in.module.Xsetwise_compile(
		f.addresses[0], int32(len(block)),
		f.addresses[1], int32(len(rules)),
		f.addresses[2], int32(len(resourceType)),
		handle, buffer)
	if _, err := in.take(status, buffer); err != nil {
		return nil, err
	}
	in.schema = in.load(handle)
	in.free(f)
	return in, nil
}

func (in *instance) run(operation Operation, inputs []Input, output Format) ([]byte, error) {
	data := make([][]byte, len(inputs))
	for i, input := range inputs {
		data[i] = input.Data
	}
	f, err := in.newFrame(bufferSize+inputSize*len(inputs), data...)
	if err != nil {
		return nil, err
	}
	buffer, table := f.start, f.start+bufferSize
	for i, input := range inputs {
		in.store(table+int32(i)*inputSize, f.addresses[i], int32(len(input.Data)), int32(input.Format))
	}
	status := in.module.Xsetwise_run(in.schema, int32(operation), table, int32(len(inputs)), int32(output), buffer)
	result, err := in.take(status, buffer)
	in.free(f) // not deferred: after a trap the library must not be entered again
	return result, err
}

// take copies out and frees a buffer that the library filled.
func (in *instance) take(status, buffer int32) ([]byte, error) {
	result := bytes.Clone(in.from(in.load(buffer))[:in.load(buffer+word)])
	in.module.Xsetwise_buffer_free(buffer)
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
		f.start = in.module.Xsetwise_alloc(f.size)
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

func (in *instance) free(f frame) { in.module.Xsetwise_dealloc(f.start, f.size) }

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
