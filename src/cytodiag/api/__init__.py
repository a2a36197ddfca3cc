"""The Python interface. The command line and the web page are thin layers over it."""
