package main

import (
	"fmt"
	"os"
	"text/tabwriter"

	"github.com/pkg/errors"
	"github.com/spf13/cobra"

	"trefoil/cl"
	"trefoil/device/cpu"
	"trefoil/device/cpu/loader"
	"trefoil/internal/compile"
)

// report is what `trefoil info` prints.
type report struct {
	OpenCL, Build, Device string
	ComputeUnits          uint32
	SubGroupSize          uint32
	GlobalMemory          uint64
	Checks                []finding
}

type finding struct {
	Name   string
	OK     bool
	Detail string
}

func infoCommand() *cobra.Command {
	var asJSON bool
	command := &cobra.Command{
		Use: "info", Short: "Describe the device, and check the installation", Args: cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error { return info(asJSON) },
	}
	command.Flags().BoolVar(&asJSON, "json", false, "print JSON")
	return command
}

func info(asJSON bool) error {
	r, err := describeDevice()
	if err != nil {
		return err
	}
	broken := r.diagnose()
	if asJSON {
		err = printJSON(r)
	} else {
		err = r.print()
	}
	if broken {
		return errors.New("the installation is broken")
	}
	return err
}

func describeDevice() (*report, error) {
	compile.SetFolder(installed("lib/trefoil"))
	loader.Bundle = installed("lib/trefoil")
	device, err := cpu.NewDevice()
	if err != nil {
		return nil, err
	}
	d := device.Info()
	return &report{
		OpenCL: cl.PlatformAPI.String(), Build: compile.BuildID(), Device: d.Name,
		ComputeUnits: d.ComputeUnits, SubGroupSize: d.SubGroupSize, GlobalMemory: d.GlobalMemSize,
	}, nil
}

func (r *report) diagnose() (broken bool) {
	for _, check := range checks {
		detail, err := check.run()
		if err != nil {
			detail, broken = err.Error(), broken || check.vital
		}
		r.Checks = append(r.Checks, finding{check.name, err == nil, detail})
	}
	return broken
}

func (r *report) print() error {
	table := tabwriter.NewWriter(os.Stdout, 0, 0, 2, ' ', 0)
	fmt.Fprintf(table, "Platform\tTrefoil, OpenCL %s, build %s\n", r.OpenCL, r.Build)
	fmt.Fprintf(table, "Device\t%s\n", r.Device)
	fmt.Fprintf(table, "Compute units\t%d\n", r.ComputeUnits)
	fmt.Fprintf(table, "Sub-group size\t%d\n", r.SubGroupSize)
	fmt.Fprintf(table, "Global memory\t%d MiB\n", r.GlobalMemory>>20)
	for _, f := range r.Checks {
		verdict := "ok"
		if !f.OK {
			verdict = "PROBLEM"
		}
		fmt.Fprintf(table, "%s\t%s: %s\n", f.Name, verdict, f.Detail)
	}
	return table.Flush()
}
