// Command forage is a self-hosted web-data appliance.
package main

import (
	"os"

	"forage/app"
)

func main() { os.Exit(app.Main(os.Args[1:])) }
