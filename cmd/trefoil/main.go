// Command trefoil is Trefoil's tool, and its compiler process.
//
// It may import any package of Trefoil's but capi.
package main

import (
	"os"

	"github.com/spf13/cobra"

	"trefoil/cl"
	"trefoil/compiler"
)

var commands = []func() *cobra.Command{
	buildCommand,
	cacheCommand,
	explainCommand,
	infoCommand,
	runCommand,
	serveCommand,
}

func main() {
	root := &cobra.Command{
		Use: "trefoil", Short: "Trefoil runs OpenCL on the CPU", Version: cl.Release, SilenceUsage: true,
	}
	root.SetVersionTemplate("trefoil {{.Version}}\n")
	root.SetErrPrefix("trefoil:")
	for _, command := range commands {
		root.AddCommand(command())
	}
	if root.Execute() != nil {
		os.Exit(1)
	}
}

func serveCommand() *cobra.Command {
	return &cobra.Command{
		Use: "serve", Short: "Answer the library's requests on standard input", Hidden: true, Args: cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error {
			c, err := compiler.New()
			if err != nil {
				return err
			}
			return c.Serve(os.Stdin, os.Stdout)
		},
	}
}
