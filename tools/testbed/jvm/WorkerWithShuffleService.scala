package org.apache.spark.testbed

import org.apache.spark.SparkConf
import org.apache.spark.network.TransportContext
import org.apache.spark.network.netty.SparkTransportConf
import org.apache.spark.network.shuffle.ExternalBlockHandler

/**
 * A Worker with Spark's shuffle service in the same process. The Worker's own service listens on
 * every address, so two of them cannot share a machine. This one binds to the Worker's alone.
 */
object WorkerWithShuffleService {
  def main(args: Array[String]): Unit = {
    val conf = new SparkConf()
    val transport = SparkTransportConf.fromSparkConf(conf, "shuffle")
    val port = conf.get("spark.shuffle.service.port").toInt
    new TransportContext(transport, new ExternalBlockHandler(transport, null), true)
      .createServer(sys.env("SPARK_LOCAL_IP"), port, java.util.List.of())
    // The Worker's class is private to its package.
    Class.forName("org.apache.spark.deploy.worker.Worker")
      .getMethod("main", args.getClass).invoke(null, args)
  }
}
