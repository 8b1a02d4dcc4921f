package main

import (
	"fmt"

	"github.com/spf13/cobra"

	"trefoil/internal/compile/cache"
)

func cacheCommand() *cobra.Command {
	var asJSON bool
	command := &cobra.Command{
		Use: "cache", Short: "Show where the code cache is and how much it holds", Args: cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error { return showCache(cache.Default(), asJSON) },
	}
	command.Flags().BoolVar(&asJSON, "json", false, "print JSON")
	command.AddCommand(&cobra.Command{
		Use: "clear", Short: "Remove every entry", Args: cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error { return cache.Default().Clear() },
	})
	return command
}

func showCache(c cache.Cache, asJSON bool) error {
	usage, err := c.Usage()
	if err != nil {
		return err
	}
	if asJSON {
		return printJSON(struct {
			cache.Cache
			cache.Usage
		}{c, usage})
	}
	fmt.Println(describeCache(c, usage))
	return nil
}

func describeCache(c cache.Cache, usage cache.Usage) string {
	const megabyte = 1 << 20
	return fmt.Sprintf("%s: %d entries, %.1f of %g MiB",
		c.Folder, usage.Entries, float64(usage.Bytes)/megabyte, float64(c.Limit)/megabyte)
}
