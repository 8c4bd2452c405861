// Command peer answers for the Go SDK and for Terraform's plan logic, so that
// setwise can be compared with the real thing. It speaks JSON, a line a message.
//
//	peer cases -suite NAME -seed N -first N -count N   generated cases, with their answers
//	peer judge                                         verdicts on plans read from standard input
//	peer time                                          timings of work read from standard input
//
// The module's path lies under the SDK's, which lets it import internal packages.
package main

import (
	"bufio"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"io"
	"log"
	"os"
	"runtime/debug"
)

var suites = map[string]func(*generator) any{
	"state":       stateCase,
	"direct":      directCase,
	"recipes":     recipeCase,
	"equivalence": equivalenceCase,
	"propose":     proposeCase,
}

func main() {
	// The SDK logs a warning for each odd value, and the cases are full of them.
	log.SetOutput(io.Discard)
	if err := run(os.Args[1:]); err != nil {
		fmt.Fprintln(os.Stderr, "peer:", err)
		os.Exit(2)
	}
}

func run(args []string) error {
	if len(args) > 0 {
		switch args[0] {
		case "cases":
			return printCases(args[1:])
		case "judge":
			return serve(judge)
		case "time":
			return serve(timeWork)
		}
	}
	return errors.New("expected cases, judge or time")
}

func printCases(args []string) error {
	flags := flag.NewFlagSet("cases", flag.ContinueOnError)
	suite := flags.String("suite", "", "which cases to generate")
	seed := flags.Uint64("seed", 1, "the seed of the run")
	first := flags.Uint64("first", 0, "the number of the first case")
	count := flags.Uint64("count", 1, "how many cases")
	if err := flags.Parse(args); err != nil {
		return err
	}
	generate, ok := suites[*suite]
	if !ok {
		return fmt.Errorf("no suite is named %q", *suite)
	}
	// The SDK makes much garbage, and answers here are not timed.
	debug.SetGCPercent(1000)
	out := bufio.NewWriter(os.Stdout)
	encoder := json.NewEncoder(out)
	for number := *first; number < *first+*count; number++ {
		if err := encoder.Encode(generate(newGenerator(*seed, number))); err != nil {
			return err
		}
	}
	return out.Flush()
}

// serve answers each request on standard input before it reads the next.
func serve[Request, Answer any](answer func(Request) (Answer, error)) error {
	decoder := json.NewDecoder(os.Stdin)
	decoder.UseNumber()
	encoder := json.NewEncoder(os.Stdout)
	for decoder.More() {
		var request Request
		if err := decoder.Decode(&request); err != nil {
			return err
		}
		response, err := answer(request)
		if err != nil {
			return err
		}
		if err := encoder.Encode(response); err != nil {
			return err
		}
	}
	return nil
}

// must is for steps that can fail only through a bug in this program.
func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// caught turns a panic of the SDK into an error.
func caught(work func() error) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("panic: %v", cause)
		}
	}()
	return work()
}
