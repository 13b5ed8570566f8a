"word".decode("gbk")
