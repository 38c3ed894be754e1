c:      ret
