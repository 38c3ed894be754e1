	db "猫と犬",	brid
