        jr done
        ds 200
done:   ret
