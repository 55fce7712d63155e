#### list the files
find . -type f | sort
