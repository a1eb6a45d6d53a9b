"""Reading photographs and tables, and writing files whole."""
