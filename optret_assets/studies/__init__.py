"""The companion studies: a package each, on the same lake, graph and report as the main one."""
