from stats import share
def main():
    print(share([1, 0, 1]))
if __name__ == "__main__":
    main()
