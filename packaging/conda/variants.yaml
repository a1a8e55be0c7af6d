c_stdlib: [sysroot]
# RHEL 8's glibc.
c_stdlib_version: ["2.28"]
python_min: ["3.11"]
