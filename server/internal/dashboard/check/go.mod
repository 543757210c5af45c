// This file only keeps Go's tools out of node_modules.
module check

go 1.26.0
