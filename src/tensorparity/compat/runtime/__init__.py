"""What a script needs beside tensors and layers: devices, files and switches."""
