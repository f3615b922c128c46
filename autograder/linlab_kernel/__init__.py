"""What runs inside the sandbox. Students can read this package, so it holds no answers."""
